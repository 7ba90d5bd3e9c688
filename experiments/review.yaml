# @package _global_
# A whole bibliometric review: screening, description, themes, time and networks, on one page and in one workbook.
defaults:
  - themes
  - override /study: review

figure_width: 170 # millimetres: the width of a page of text, or of two columns
figure_dpi: 300
analyses: [screening, description, index, production, world, bradford, lotka, words, three_fields, reference_years, themes, profiles, trends, bursts, periods]
