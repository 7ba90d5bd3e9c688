"""Maps of graphs, and the style that figures share. Importing this loads neither matplotlib nor SciPy."""
