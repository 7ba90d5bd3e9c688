"""Carrying out a plan: one run or a study, here or on ranks, into its folder."""
