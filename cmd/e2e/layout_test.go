package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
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

// writeSide changes sessions and runs programs. The UI reaches it only through the socket.
var writeSide = []string{"sessions/server", "sessions/pi", "sessions/worktree"}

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

func TestImportsGoOneWay(t *testing.T) {
	checkout := os.DirFS("../..")
	for top := range mayImport {
		err := fs.WalkDir(checkout, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				if pkg, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "pimux/"); ours && !allowed(top, pkg) {
					t.Errorf("%s must not import %s", name, pkg)
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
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
