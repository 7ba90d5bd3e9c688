// The JSON that the Python side writes into a page. A test checks real pages against these types.

/** A table as a list for each column. */
type Columns<Row> = { [Name in keyof Row]: Row[Name][] };

/** What an analysis said of a node or a cluster. */
interface Remarks {
  remark?: string;
  grade?: string | null;
  tone?: string;
}

interface NodeRow extends Remarks {
  name: string;
  cluster: number;
  rank: number;
  frequency?: number;
  degree?: number;
  caption?: string | null;
  reference?: string | null;
}

interface ClusterRow extends Remarks {
  cluster: number;
  name: string;
  size: number;
}

interface PaperRow {
  key: string;
  title: string;
  authors: string | null;
  year: number | null;
  venue: string | null;
  doi: string | null;
  cited: number | null;
}

/** One run's map, from explorer.py. A part that is a name, and not data, is the same as in the run of that name. */
interface MapData {
  noun: string;
  palette: string[];
  faint: string;
  nodes: Columns<NodeRow>;
  clusters: Columns<ClusterRow>;
  clusterCount: number;
  map: {
    nodes: number[];
    clusters: number[];
    places: [x: number, y: number, radius: number][];
    measures: Record<string, (number | null)[]>;
    edges: [from: number, to: number][];
    widths: number[];
    emphasis: number[];
    labelled: boolean;
    regions: [place: number, name: string, depth: number][];
  };
  /** For each node: neighbour, weight, neighbour, weight, and so on. */
  links: number[][] | string | null;
  papers: { columns: Columns<PaperRow>; total: number; order: string } | string | null;
  holdings: number[][] | string | null;
  areNodes: boolean;
  findings: Record<string, { text: string; papers: number[]; total: number }>;
  note: string;
  /** Whether a link stands for like text, and not for shared papers. */
  likeText: boolean;
  searchTerms: string[];
  variants: Record<string, string[]>;
}

interface ThemeRow {
  theme: number;
  name: string;
  terms: string | null;
  typical_papers: string | null;
  unrelated: boolean | null;
  parent: string | null;
  against_year: number | null;
  trend: string | null;
  change: string | null;
}

interface SubthemeRow {
  theme: number;
  subtheme: string;
  name: string;
  grade: string | null;
}

/** A row of decisions.csv. Its title, author, year, source and DOI are null if the page has the paper. */
interface DecisionRow {
  key: string;
  theme: string | null;
  exclude: string | null;
  hint: string | null;
  title: string | null;
  first_author: string | null;
  year: number | null;
  source: string | null;
  doi: string | null;
  colour: string | null;
  subtheme: string | null;
  second_theme: number | null;
  fit: number | null;
  basis: string | null;
}

interface TermRow {
  kind: string;
  name: string;
  variants: string[];
  /** Places among the rows of the decisions. */
  places: number[];
}

interface RuleRow {
  label: string;
  replacement: string | null;
  paper: string | null;
}

/** The themes of a corpus, from literature.py. */
interface LiteratureData {
  id: string;
  themes: Columns<ThemeRow>;
  subthemes: Columns<SubthemeRow>;
  rows: Columns<DecisionRow>;
  terms: Columns<TermRow>;
  rules: Columns<RuleRow>;
  doubtful: Columns<{ label: string; replacement: string; evidence: string }>;
}
