"""The watcher, which notices changes and turns them into tasks for the workers."""
