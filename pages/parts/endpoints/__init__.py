"""The parts for the Models page's tab that connects a user's own service."""
