"""The report's text and figures. Every sentence that states a result is built from the run."""
