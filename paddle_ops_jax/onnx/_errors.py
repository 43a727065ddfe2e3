"""The errors that end an export."""


class ExportError(ValueError):
    """The function has no ONNX graph that onnxruntime evaluates to JAX's values."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.location = ""
        """The caller's file name and line. The converter sets it as the error leaves an equation."""

    def __str__(self) -> str:
        return f"export: {self.reason}" + (f"; called at {self.location}" if self.location else "")


class OpsetTooLowError(ExportError):
    """A higher opset has the operator or the attribute that a rule needs."""

    def __init__(self, feature: str, required_opset: int, opset: int) -> None:
        super().__init__(f"{feature} needs opset {required_opset} or later, got opset={opset}")
        self.feature, self.required_opset = feature, required_opset
