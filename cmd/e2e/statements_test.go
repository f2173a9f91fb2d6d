package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

// foldedInit returns the init statement of an if or a switch, if it does more than declare what is tested.
func foldedInit(node ast.Node) ast.Stmt {
	var init ast.Stmt
	var tests []ast.Node
	switch s := node.(type) {
	case *ast.IfStmt:
		init, tests = s.Init, []ast.Node{s.Cond}
	case *ast.TypeSwitchStmt:
		init, tests = s.Init, []ast.Node{s.Assign}
	case *ast.SwitchStmt:
		init = s.Init
		if s.Tag != nil {
			tests = append(tests, s.Tag)
		}
		for _, clause := range s.Body.List {
			for _, test := range clause.(*ast.CaseClause).List {
				tests = append(tests, test)
			}
		}
	}
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return init
	}
	tested := func(target ast.Expr) bool {
		name, ok := target.(*ast.Ident)
		return ok && slices.ContainsFunc(tests, func(test ast.Node) bool { return usesName(test, name.Name) })
	}
	// The results of one call come together, so it is enough that one of them is tested.
	oneCall := len(assignment.Rhs) == 1 && len(assignment.Lhs) > 1
	switch {
	case assignment.Tok == token.DEFINE || oneCall:
		if slices.ContainsFunc(assignment.Lhs, tested) {
			return nil
		}
	case assignment.Tok == token.ASSIGN && len(assignment.Lhs) == 1 && tested(assignment.Lhs[0]):
		return nil
	}
	return init
}

func usesName(root ast.Node, name string) bool {
	for node := range ast.Preorder(root) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

func foldedInits(t *testing.T, name string, source any) (places []token.Position) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if init := foldedInit(node); init != nil {
			places = append(places, files.Position(init.Pos()))
		}
	}
	return places
}

func TestAnIfOnlyDeclaresWhatItTests(t *testing.T) {
	for statement, folded := range map[string]bool{
		"if err := f(); err != nil {}":          false,
		"if s.n, err = f(); err != nil {}":      false,
		"switch n := f(); { case n > 0: }":      false,
		"if s.seen = now; len(all) > 0 {}":      true,
		"if f(); done {}":                       true,
		"if n++; n > 1 {}":                      true,
		"if a, b = 1, 2; a > 0 {}":              true,
		"switch n := f(); { case done: _ = n }": true,
	} {
		if found := foldedInits(t, "example.go", "package p; func _() {"+statement+"}"); len(found) > 0 != folded {
			t.Errorf("the check is wrong about %s", statement)
		}
	}
	for top := range mayImport {
		err := filepath.WalkDir("../../"+top, func(name string, _ fs.DirEntry, err error) error {
			if err == nil && filepath.Ext(name) == ".go" {
				for _, place := range foldedInits(t, name, nil) {
					t.Errorf("%s: put this on a line of its own, since it is not what the test is about", place)
				}
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}
