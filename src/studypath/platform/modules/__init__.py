"""The modules that teachers design: objectives, hours, cases, tasks and assessment."""
