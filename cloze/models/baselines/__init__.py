"""The baselines of Table 2 (Xie et al. 2017)."""
