# @package _global_
# A whole bibliometric review: screening, description, themes, time and networks, on one page and in one workbook.
defaults:
  - themes
  - override /study: review

analyses: [screening, description, themes, profiles, trends, bursts, periods]
