"""Front ends. They show events and answer approvals."""
