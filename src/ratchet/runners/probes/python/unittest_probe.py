"""unittest, and whatever reports through its result classes: Django, Twisted's trial, absltest."""

# mypy: ignore-errors
import atexit
import copy
import functools
import importlib.util
import os
import re
import sys

import _ratchet_log as log

__unittest = True  # keeps these frames out of unittest's tracebacks


def before(owner, name):
    """Decorates a function to be called with the arguments of a method, just before it."""

    def install(listener):
        original = getattr(owner, name, None)
        if original:

            @functools.wraps(original)
            def method(*args, **kwargs):
                listener(*args, **kwargs)
                return original(*args, **kwargs)

            setattr(owner, name, method)

    return install


def attach(unittest):
    atexit.register(at_exit)

    @before(unittest.TestResult, "startTestRun")
    def start_run(result):
        Watch.begin(result)

    @before(unittest.TestResult, "startTest")
    def start_test(result, test):
        watch = Watch.begin(result)
        if watch:
            watch.open_ended = True
            watch.startTest(test)

    run_suite = unittest.TestSuite.run
    load_name = unittest.TestLoader.loadTestsFromName

    @functools.wraps(run_suite)
    def run(suite, result, *args, **kwargs):
        watch = Watch.begin(result)
        try:
            if Watch.current and Watch.current.meets_whole_suite(result):
                suite = narrowed(suite, result, run_suite)
            return run_suite(suite, result, *args, **kwargs)
        finally:
            if watch:
                watch.stopTestRun()

    @functools.wraps(load_name)
    def loadTestsFromName(loader, name, module=None):
        try:
            suite = load_name(loader, name, module)
        except Exception as error:
            if not log.unclaimed() or isinstance(error, unittest.SkipTest):
                raise
            # As discovery does, so that the other modules still run.
            return loader.suiteClass([unittest.loader._FailedTest(name, error)])
        for test in getattr(suite, "_tests", ()):
            if isinstance(test, unittest.loader._FailedTest):
                test._ratchet_name = name  # its own is only the last part
        return suite

    unittest.TestSuite.run = run
    unittest.TestLoader.loadTestsFromName = loadTestsFromName


def leaves(suite):
    for test in suite._tests:
        if hasattr(test, "_tests"):
            yield from leaves(test)
        else:
            yield test


def pruned(suite, is_wanted):
    """Suites stay as they are nested, since one may set something up for its tests."""
    smaller = copy.copy(suite)
    smaller._tests = []
    for test in suite._tests:
        if hasattr(test, "_tests"):
            smaller._tests.append(pruned(test, is_wanted))
        elif is_wanted(test):
            smaller._tests.append(test)
    return smaller


def narrowed(suite, result, run_suite):
    if log.standby:
        stand_by(suite, result, run_suite)
    request = log.read("request.json")
    files = set(request["files"])
    names = set(map(tuple, request["tests"]))

    def is_wanted(test):
        facts = Watch.current.describe(test)
        if names:
            return (facts["file"], *facts.get("names", ())) in names
        return facts["file"] in files

    def is_kept(test):
        stands_for_load_failure = "names" not in Watch.current.describe(test)
        return stands_for_load_failure or is_wanted(test)

    if files and any(map(is_wanted, leaves(suite))):  # a run of no tests fails, and would stop the rest of the command
        return pruned(suite, is_kept)
    return suite


def stand_by(suite, result, run_suite):
    watch = Watch.current

    def run_tests(tests, run):
        watch.run = run
        wanted = set(map(id, tests))
        result._previousTestClass = None
        run_suite(pruned(suite, lambda test: id(test) in wanted), result)

    if "django.db" in sys.modules:  # forks cannot share a connection
        sys.modules["django.db"].connections.close_all()
    tests = list(leaves(suite))
    log.standby.serve(tests, [watch.describe(test) for test in tests], run_tests)


def attach_django_command():
    if sys.argv[1:2] == ["test"]:
        atexit.register(at_exit)


def attach_django(module):
    @before(module.DiscoverRunner, "build_suite")
    def configure(runner, *args, **kwargs):
        if log.unclaimed():
            runner.failfast = False
            # Without tblib, the first failure in a worker ends the whole run.
            if runner.parallel > 1 and (log.standby or not importlib.util.find_spec("tblib")):
                runner.parallel = 1


def attach_trial(reporter):
    if log.unclaimed() and {"-x", "--exitfirst"} & set(sys.argv):
        del reporter._ExitWrapper.addError
        del reporter._ExitWrapper.addFailure


def at_exit():
    if Watch.current:
        Watch.current.close(finished=Watch.current.open_ended and not Watch.current.running)
    crash = getattr(sys, "last_value", None)
    if isinstance(crash, Exception) and log.unclaimed() and not log.Log.ever_opened:
        script = getattr(sys.modules["__main__"], "__file__", sys.argv[0])
        run = log.Log("unittest")
        run.write("test", file=os.path.abspath(script), blocks="", **log.failure(crash))
        run.close()


class Watch:
    """Listens to the outermost result object. Any other result belongs to a test."""

    current = None
    HEARD = (
        "startTest stopTest addError addFailure addSkip addExpectedFailure addUnexpectedSuccess addSubTest stopTestRun"
    )

    @classmethod
    def begin(cls, result):
        last = cls.current
        if last and last.open_ended and not last.running and last.result is not result:
            last.close(finished=True)
        if log.unclaimed() and hasattr(result, "__dict__"):
            cls.current = cls(result)
            return cls.current
        return None

    def __init__(self, result):
        self.log = log.Log("unittest")
        self.result = result
        self.folder = os.getcwd()
        self.running = {}
        self.open_ended = False  # nothing announced the run, so nothing may announce its end
        self.has_met_suite = False
        self.run = None  # a standby's
        result.failfast = log.read("request.json")["until_failure"]
        for name in self.HEARD.split():
            before(result, name)(getattr(self, name))
        before(result, "done")(self.stopTestRun)

    def meets_whole_suite(self, result):
        """True for the first suite that reports to this result, and not for those inside it."""
        is_first = result is self.result and not self.has_met_suite and not self.open_ended
        self.has_met_suite = self.has_met_suite or is_first
        return is_first

    def close(self, finished):
        if Watch.current is self:
            Watch.current = None
            self.log.close(finished)

    def stopTestRun(self):
        self.close(finished=sys.exc_info()[0] is None)

    def startTest(self, test):
        if self.run:
            self.run.begins(test)
        self.running[id(unwrapped(test))] = {"state": "passed", "seconds": log.real.clock()}

    def stopTest(self, test):
        outcome = self.running.pop(id(unwrapped(test)), None)
        if outcome:
            outcome["seconds"] = log.real.clock() - outcome["seconds"]
            self.record(test, outcome)

    def addError(self, test, err):
        self.note(test, failure(err))

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            outcome = failure(err)
            self.note(test, dict(outcome, detail=f"{subtest}\n{outcome['detail']}"))

    def addSkip(self, test, reason=""):
        if not hasattr(test, "test_case"):  # a subtest
            self.note(test, {"state": "skipped", "detail": str(reason)})

    def addExpectedFailure(self, test, *args, **kwargs):
        self.note(test, {"state": "skipped", "detail": "expected to fail"})

    def addUnexpectedSuccess(self, test, *args, **kwargs):
        self.note(test, {"state": "failed", "detail": "passed, though it is marked as expected to fail"})

    def note(self, test, outcome):
        known = self.running.get(id(unwrapped(test)))
        if known is None:
            self.record(test, outcome)
        elif known["state"] != "failed":
            known.update(outcome)

    def record(self, test, outcome):
        if self.run:
            self.run.ends(outcome)
            self.result.shouldStop = self.run.must_stop
        elif Watch.current is self:
            self.log.write("test", **dict(outcome, **self.describe(test)))

    def describe(self, test):
        facts = identify(unwrapped(test))
        if facts["file"]:
            facts["file"] = os.path.join(self.folder, facts["file"])
        if not facts.get("names") and facts["file"].endswith("__init__.py"):
            facts["blocks"] = os.path.dirname(facts["file"])
        return facts


def unwrapped(test):
    """trial reports a plain TestCase through a new adapter each time."""
    while "_originalTest" in getattr(test, "__dict__", ()):
        test = test._originalTest
    return test


def failure(err):
    error = err[1] if isinstance(err, tuple) else getattr(err, "value", err)  # trial passes its own Failure
    if not isinstance(error, BaseException):
        return {"state": "failed", "detail": str(error)}
    outcome = log.failure(error)
    if str(error).startswith("Failed to import test module"):  # the cause is only in the text
        outcome["error"] = re.findall(r"^\w.*", str(error).split('\n  File "')[-1], re.MULTILINE)[0]
    return outcome


def identify(test):
    kind = type(test)
    if hasattr(test, "_dt_test"):
        return {"file": test._dt_test.filename or "", "names": [test._dt_test.name], "is_example": True}
    if kind.__module__ == "unittest.loader":  # it stands for a module that failed to load, or skipped itself
        return unloaded(getattr(test, "_ratchet_name", test._testMethodName))
    if kind.__name__ in ("_ErrorHolder", "ErrorHolder"):
        return identify_fixture(str(test.id()))
    if hasattr(test, "_testFunc"):
        function = test._testFunc
        return {"file": module_file(function.__module__), "names": [getattr(function, "__name__", kind.__name__)]}
    name = getattr(test, "_testMethodName", None) or str(test.id())
    return {
        "file": module_file(kind.__module__),
        "names": [kind.__name__, name],
        "defined_in": log.source_file(getattr(kind, name, None), name),
    }


def identify_fixture(description):
    found = re.fullmatch(r"(\w+) \((.*)\)", description)
    if not found:
        return unloaded(description)
    fixture, owner = found.groups()
    if fixture.endswith("Module"):
        return unloaded(owner)
    module, _, class_name = owner.rpartition(".")
    return {"file": module_file(module), "names": [class_name, fixture]}


def unloaded(name):
    file = module_file(name)
    return {"file": file} if file else {"file": "", "unit": name, "blocks": ""}


def module_file(name):
    loaded = getattr(sys.modules.get(name), "__file__", None)
    if loaded:
        return loaded
    for folder in sys.path:
        for ending in (".py", "/__init__.py"):
            path = os.path.join(folder, name.replace(".", "/") + ending)
            if os.path.isfile(path):
                return path
    return ""
