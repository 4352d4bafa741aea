"""Stands in for rules_java, which would download Java toolchains that nothing here uses."""

def rules_java_dependencies():
    pass

# buildifier: disable=unused-variable
def rules_java_toolchains(name = None):
    pass
