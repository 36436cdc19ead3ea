"""The experiments of Sun et al. 2020 and Stadelmayer et al. 2021, with our method beside theirs."""
