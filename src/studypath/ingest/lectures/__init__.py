"""Lectures: from files in folders to courses, modules and resources with segments."""
