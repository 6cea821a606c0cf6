"""The Flask application: one blueprint per area of the site, and the modules that they share."""
