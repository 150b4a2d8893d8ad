"""The workflow's jobs, each in a fresh clone of a bare remote."""

import itertools


class Jobs:
    def __init__(self, project, github, clone_options=()):
        self.project = project
        self.github = github
        self.remote = project.add_remote()
        self._clone_options = clone_options
        self._numbers = itertools.count()
        project.env |= github.env

    def checkout(self):
        return self.project.clone(f"job-{next(self._numbers)}", *self._clone_options)

    def cycle(self, *steps, flags=()):
        folder = self.project.folder / f"proposal-{next(self._numbers)}"
        self.project.evolve(*steps, flags=["--hand-over", folder, *flags], at=self.checkout())
        return folder

    def publish(self, *folders):
        return self.project.cli("publish", *folders, "--json", at=self.checkout())

    def reserve(self):
        """The flag that hands the reservation on."""
        reserved = self.project.cli("reserve", at=self.checkout())
        assert reserved.code == 0, reserved.err
        return f"--reservation={reserved.out.strip()}"

    def run(self, *steps):
        """All three, in their order."""
        reservation = self.reserve()
        return self.publish(self.cycle(*steps, flags=[reservation]), reservation)

    def push(self, files):
        self.project.git("pull", "-q", "origin", "main")
        self.project.commit(files)
        self.project.git("push", "-q", "origin", "main")

    def __getitem__(self, name):
        return self.project.git("show", name, at=self.remote) + "\n"
