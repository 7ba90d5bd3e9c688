"""What several plugins need. It registers nothing."""
