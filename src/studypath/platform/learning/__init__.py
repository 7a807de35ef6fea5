"""What learners see and do in the web app."""
