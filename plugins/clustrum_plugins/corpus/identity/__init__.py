"""Who is who: which names and references stand for one person, institution, source or work."""
