"""Swing and AWT, as seen in OpenJDK 17 with java-atk-wrapper 0.40, which puts their tree on the bus."""

import glob
import os

from deskhand.backends.atspi.hooks import Toolkit

_WRAPPER = "org.GNOME.Accessibility.AtkWrapper"
_JARS = ("/usr/share/java/java-atk-wrapper.jar", "/usr/lib*/java-atk-wrapper/java-atk-wrapper.jar")
_LIBRARIES = ("/usr/lib/*/jni/libatk-wrapper.so", "/usr/lib*/java-atk-wrapper/libatk-wrapper.so")


def _first(patterns: tuple[str, ...]) -> str | None:
    return next((path for pattern in patterns for path in sorted(glob.glob(pattern))), None)


class Swing(Toolkit):
    name, bus_name = "Swing", "J2SE-access-bridge"
    library = rb"/libawt_xawt\.so"
    how_to_enable = f"with -Djavax.accessibility.assistive_technologies={_WRAPPER}. Both need libatk-wrapper-java-jni"
    fatal_switch = rb"AtkWrapper|atk-wrapper|Assistive Technology"

    def launch_environment(self, environment: dict[str, str], *, sandboxed: bool) -> None:
        """Most Java apps start from a script, so the options go by a variable that every JVM reads.

        The paths are for an app that brings a runtime of its own. A JVM ends if it cannot load the wrapper.
        """
        jar, library, given = _first(_JARS), _first(_LIBRARIES), environment.get("JAVA_TOOL_OPTIONS", "")
        if jar and library and not sandboxed and "assistive_technologies" not in given:
            paths = f"-Xbootclasspath/a:{jar} -Dsun.boot.library.path={os.path.dirname(library)}"
            switch = f"-Djavax.accessibility.assistive_technologies={_WRAPPER}"
            environment["JAVA_TOOL_OPTIONS"] = f"{given} {paths} {switch}".strip()
