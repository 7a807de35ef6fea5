"""From a goal to the steps that reach it, and to a weekly plan."""
