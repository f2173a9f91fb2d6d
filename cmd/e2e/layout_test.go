package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport lists the top-level folders, and the others whose packages each may import.
var mayImport = map[string][]string{
	"cmd":      {"ui", "sessions", "panes", "teams", "keymap", "themes"},
	"ui":       {"sessions", "panes", "teams", "keymap", "themes"},
	"sessions": {"panes", "teams"},
	"panes":    nil,
	"teams":    nil,
	"keymap":   nil,
	"themes":   nil,
}

func TestTopLevelEntries(t *testing.T) {
	known := []string{"docs", "README.md", "CHANGELOG.md", "LICENSE", "Makefile", "go.mod", "go.sum", "bin", "dist", "node_modules"}
	entries, err := os.ReadDir("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if _, code := mayImport[name]; !code && !slices.Contains(known, name) && !strings.HasPrefix(name, ".") {
			t.Errorf("%s does not belong at the top level", name)
		}
	}
}

// writeSide changes sessions and runs programs. The UI reaches it only through the socket.
var writeSide = []string{"sessions/store", "sessions/worktree", "sessions/server", "sessions/command", "sessions/pi", "sessions/host"}

// pure packages decide without I/O or a clock.
var pure = []string{"sessions", "sessions/agent", "teams", "teams/graph"}

type goPackage struct {
	ImportPath, Dir        string
	Imports, Deps, GoFiles []string
}

// ourPackages are keyed by their path in the repository.
func ourPackages(t *testing.T) map[string]goPackage {
	out, err := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,Imports,Deps,GoFiles", "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if name, ours := strings.CutPrefix(p.ImportPath, "pimux/"); ours {
			all[name] = p
		}
	}
	return all
}

func TestImportsGoOneWay(t *testing.T) {
	for name, p := range ourPackages(t) {
		top, _, _ := strings.Cut(name, "/")
		for _, dep := range p.Deps {
			if dep, ours := strings.CutPrefix(dep, "pimux/"); ours && !allowed(top, dep) {
				t.Errorf("%s must not reach %s, even through another package", name, dep)
			}
		}
	}
}

func allowed(top, pkg string) bool {
	if top == "ui" && slices.ContainsFunc(writeSide, func(side string) bool { return strings.HasPrefix(pkg+"/", side+"/") }) {
		return false
	}
	target, _, _ := strings.Cut(pkg, "/")
	return target == top || slices.Contains(mayImport[top], target)
}

func TestTheRulesHaveNoIOAndNoClock(t *testing.T) {
	all := ourPackages(t)
	var check func(chain, name string)
	check = func(chain, name string) {
		for _, imported := range all[name].Imports {
			if slices.Contains([]string{"os", "os/exec", "net"}, imported) {
				t.Errorf("%s imports %s", chain, imported)
			}
			if next, ours := strings.CutPrefix(imported, "pimux/"); ours {
				check(chain+" -> "+next, next)
			}
		}
	}
	for _, name := range pure {
		if len(all[name].GoFiles) == 0 {
			t.Errorf("there is no package %s", name)
		}
		check(name, name)
		for _, file := range all[name].GoFiles {
			source, err := os.ReadFile(filepath.Join(all[name].Dir, file))
			if err != nil {
				t.Fatal(err)
			}
			for _, call := range []string{"time.Now(", "time.Since(", "time.Until("} {
				if bytes.Contains(source, []byte(call)) {
					t.Errorf("%s/%s reads the clock; take the time as an argument", name, file)
				}
			}
		}
	}
}
