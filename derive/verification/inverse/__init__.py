"""The inverse kernel trick: from a kernel to features whose covariance it is. They also certify its definiteness."""
