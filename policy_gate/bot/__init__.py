"""The pull-request bot: what a change does to the findings, and telling the forge."""
