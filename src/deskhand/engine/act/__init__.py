"""Input actions: a plan is aimed, delivered, observed and judged."""
