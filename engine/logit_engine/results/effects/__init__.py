"""What the estimates mean: odds ratios, risks and the curves of splines."""
