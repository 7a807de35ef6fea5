"""What a served workspace needs besides recommendations: accounts, jobs, experiments and data rights."""
