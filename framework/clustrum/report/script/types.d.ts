// The objects that the modules make of the payload and hand to each other.

type Child = Node | string | number | false | null | undefined | Child[];

/** What the reader is looking at, as in {section: "map", run: "0003_mcl", node: "12"}. */
type Place = Record<string, string | undefined>;
type Destination = Record<string, string | number | null | undefined>;

interface Camera {
  x: number;
  y: number;
  scale: number;
}

/** Lesser things that a step of the history keeps. */
interface Memory {
  steps?: number;
  camera?: Camera;
  colour?: string;
  focus?: number;
  scroll?: number;
  tables?: Record<number, { column?: number; ascending?: boolean; unfolded?: boolean; wide?: boolean }>;
  lists?: Record<string, { shown?: number; order?: string }>;
}

interface Cluster extends ClusterRow {
  colour: string;
  members: GraphNode[];
}

/** One that is drawn has a position, and once painted a place on the screen. One with no name is only a dot. */
interface GraphNode extends Omit<NodeRow, "cluster"> {
  id: number;
  cluster: Cluster;
  papers: Paper[];
  links: Map<GraphNode, number>;
  variants: string[];
}

interface Dot extends GraphNode {
  x: number;
  y: number;
  radius: number;
  emphasis: number;
  colour: string;
  left: number;
  top: number;
  size: number;
}

interface Paper extends PaperRow {
  id: number;
  nodes: GraphNode[];
}

interface Region {
  node: Dot;
  name: string;
  depth: number;
}

interface Model extends Pick<MapData, "noun" | "clusterCount" | "findings" | "areNodes" | "likeText" | "searchTerms"> {
  palette: string[];
  clusters: Map<number, Cluster>;
  nodes: GraphNode[];
  drawn: Dot[];
  edges: { from: Dot; to: Dot; width: number }[];
  regions: Region[];
  labelled: boolean;
  measures: MapData["map"]["measures"];
  papers: Paper[];
  order: string;
  total: number;
}

/** A paper's row of the decisions as it was computed, and `now`, after the reader's steps. */
interface Row extends DecisionRow {
  paper?: Paper;
  terms: Term[];
  now: { theme?: Theme; exclude: string | null };
}

/** `computed` is missing for a theme that the reader made. It `isChanged` if its papers are no longer those. */
interface Theme extends Cluster {
  computed?: ThemeRow;
  rows: Row[];
  isChanged: boolean;
}

/** A person, source, place, keyword or cited work. */
interface Term extends TermRow {
  id: number;
  rows: Row[];
}

/** A decision of the reader's. Themes go by their names, and a move to null leaves the choice to the next run. */
type Step =
  | { kind: "rename"; from: string; to: string; merges: boolean }
  | { kind: "move"; keys: string[]; to: string | null }
  | { kind: "exclude"; keys: string[]; reason: string; theme?: string; spared?: string[] }
  | { kind: "restore"; keys: string[] }
  | { kind: "join"; label: string; replacement: string }
  | { kind: "anew" };

/** A step or its undoing, as it is stored. Entries are only ever added, so two copies join without loss. */
type Entry = { id: string } & (Step | { kind: "undo"; of: string });

/** The panel's elements, the nodes that stand out on the map, and one to ring. */
interface View {
  content: Child;
  lit?: GraphNode[];
  chosen?: GraphNode;
}

/** What a view is made from. `open` goes to a place in the same run, unless it names another. */
interface Context {
  model: Model;
  open: (place: Destination) => void;
  literature?: import("./literature.js").Literature;
  decisions?: import("./decisions.js").Decisions;
}
