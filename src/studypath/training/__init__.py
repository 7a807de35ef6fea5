"""The one PyTorch trainer."""
