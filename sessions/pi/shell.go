package pi

import "path/filepath"

// WrapperDir holds the `pi` that belongs first on the PATH of an agent's commands. It loads the
// bridge, which counts what that Pi spends.
func (l Launcher) WrapperDir() string { return filepath.Dir(l.bridge) }
