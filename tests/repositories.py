"""Committing a test's project."""

from projects import run


def commit(folder, tag):
    """Commits everything, and returns the commit's hash."""
    identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.org"]
    run("git", "add", "--all", cwd=folder)
    run("git", *identity, "commit", "--no-gpg-sign", "--message", tag, cwd=folder)
    run("git", "tag", "--no-sign", tag, cwd=folder)
    return run("git", "rev-parse", "HEAD", cwd=folder).strip()
