"""A browser as a device, through Playwright."""
