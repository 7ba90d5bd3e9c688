"""What a component is, how it is declared, and how it is found."""
