"""The trainer, seeding, devices and progress."""
