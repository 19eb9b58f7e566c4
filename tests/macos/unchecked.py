"""What the back end uses of macOS that pyobjc's metadata does not hold, each with where it is declared.

The metadata lists a method only if the bridge needs a hint for it. The methods here were compared with declarations
generated from the SDK's headers (the npm package @nativescript/macos-node-api 0.4.0), but for two that name
their own source. Those of NSPasteboardItem and NSProcessInfo, and localizedName, pasteboardItems and
runningApplications, follow other programs' use of them.
"""

from typing import NamedTuple


class Source(NamedTuple):
    where: str
    # For a function. A selector's own name says how many it takes.
    arguments: int | None = None


_METHODS = {
    "NSObject": "alloc init",
    "NSApplication": "sharedApplication",
    "NSArray": "arrayWithObject_",
    "NSBundle": "mainBundle infoDictionary",
    "NSDictionary": "dictionary",
    "NSError": "code localizedDescription",
    "NSEvent": "charactersByApplyingModifiers_",
    "NSNumber": "numberWithUnsignedInt_",
    "NSPasteboard": "generalPasteboard changeCount clearContents stringForType_ dataForType_ pasteboardItems",
    "NSPasteboardItem": "types",
    "NSProcessInfo": "processInfo beginActivityWithOptions_reason_ endActivity_",
    "NSRunningApplication": """runningApplicationWithProcessIdentifier_ runningApplicationsWithBundleIdentifier_
        processIdentifier activationPolicy bundleIdentifier bundleURL localizedName""",
    "NSScreen": "screens",
    "NSURL": "fileURLWithPath_ URLWithString_ absoluteString path",
    "NSWindow": "windowNumberAtPoint_belowWindowWithWindowNumber_ level setCollectionBehavior_",
    "NSWorkspace": "sharedWorkspace activeApplication runningApplications",
    "NSWorkspaceOpenConfiguration": "configuration setArguments_ setEnvironment_",
    "SCContentFilter": """initWithDesktopIndependentWindow_ initWithDisplay_includingWindows_
        initWithDisplay_excludingWindows_ pointPixelScale""",
    "SCDisplay": "displayID",
    "SCShareableContent": "windows displays",
    "SCStreamConfiguration": "setWidth_ setHeight_ setSourceRect_",
    "SCWindow": "windowID",
    "VNImageRequestHandler": "initWithData_options_",
    "VNRecognizeTextRequest": "setRecognitionLevel_ results",
    "VNRecognizedTextObservation": "topCandidates_",
}
UNCHECKED = {
    **{name: Source(f"the SDK's {owner}") for owner, names in _METHODS.items() for name in names.split()},
    "HIServices.AXValueCreate": Source("pyobjc-framework-ApplicationServices, Modules/_HIServices.m", 2),
    "HIServices.AXValueGetValue": Source("pyobjc-framework-ApplicationServices, Modules/_HIServices.m", 3),
    "Quartz.kCGAnyInputEventType": Source("CGEventTypes.h, and pyobjc's Quartz/CoreGraphics/__init__.py"),
    "objc.pyobjc_id": Source("pyobjc-core, its compiled module objc._objc", 1),
    "setMinimumTextHeight_": Source("Vision's VNRecognizeTextRequest.h"),
    "accessBehavior": Source("Apple's reference for NSPasteboard.AccessBehavior, from macOS 15.4 on"),
}
# Looked up with ctypes when first used. Those that Apple does not document rest on others' use of them.
PRIVATE = {
    "_AXUIElementGetWindow": Source("declared alike by the window managers that use it", 2),
    "GetProcessForPID": Source("HIServices' Processes.h, deprecated", 2),
    "CGEventSetWindowLocation": Source("WebKit's EventSerializerMac.mm", 2),
    "SLEventPostToPid": Source("declared alike by the background-input tools that use it", 2),
    "SLPSPostEventRecordTo": Source("yabai's window_manager.c, with AltTab's point for the press", 2),
    "SLEventRecordPointer": Source("declared alike by the background-input tools that use it", 1),
    "SLEventSetAuthenticationMessage": Source("declared alike by the background-input tools that use it", 2),
    "objc_getClass": Source("objc/runtime.h", 1),
    "sel_registerName": Source("objc/runtime.h", 1),
    "class_getClassMethod": Source("objc/runtime.h", 2),
    "objc_msgSend": Source("objc/message.h, with the three arguments of messageWithEventRecord:pid:version:", 5),
    "SLSMainConnectionID": Source("yabai's declarations", 0),
    "SLSCopyManagedDisplaySpaces": Source("yabai's declarations", 1),
    "SLSCopySpacesForWindows": Source("yabai's declarations", 3),
}
