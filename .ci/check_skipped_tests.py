"""Fail if a test was skipped in one JUnit report and ran in none. Tests that require a GPU are exempt."""

import sys
from xml.etree import ElementTree


def find_tests_that_never_ran(report_paths):
    """Return a dict from the name of each such test or module to the reason for its skip."""
    skip_reasons, executed_names = {}, set()
    for path in report_paths:
        for test in ElementTree.parse(path).iter("testcase"):
            # A module that was skipped at import is one entry, with the module as its name and no class name.
            module, skip = test.get("classname"), test.find("skipped")
            name = f"{module}::{test.get('name')}" if module else test.get("name")
            if skip is None or skip.get("type") == "pytest.xfail":
                executed_names |= {name, module}
            elif "GPU" not in skip.get("message"):
                skip_reasons[name] = skip.text
    return {name: reason for name, reason in skip_reasons.items() if name not in executed_names}


if __name__ == "__main__":
    never_ran = find_tests_that_never_ran(sys.argv[1:])
    for name, reason in never_ran.items():
        print(f"{name}: {reason}")
    print(f"CPU tests skipped in every environment: {len(never_ran)}")
    sys.exit(bool(never_ran))
