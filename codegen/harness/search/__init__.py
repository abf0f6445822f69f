"""The search for neurons: proposers offer layouts, a judge tries them, and a controller chooses who is next."""
