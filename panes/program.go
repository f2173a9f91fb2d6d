package panes

// LookPath finds a program as Start does: on the PATH of env, or from the working folder.
func LookPath(name string, env []string) (string, error) { return lookPath(name, env, "") }
