"""Unknown coefficients: a scan from dimensional analysis, Gauss-Newton on the evidence, and standard errors."""
