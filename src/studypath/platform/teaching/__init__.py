"""What a teacher sees of a course, and changes in it."""
