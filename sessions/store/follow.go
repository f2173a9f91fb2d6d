package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"pimux/sessions"
	"pimux/sessions/worktree"
)

// Follow brings along what still names a former root of the project: the sessions' worktrees, and the
// conversations of their owners. It does nothing if the project has not moved, and can be repeated.
func Follow(ctx context.Context, root string) error {
	if st := New(root); st.project == nil || !st.project.Moved {
		return st.err
	}
	return change(root, func(st Store) error {
		heads, err := st.Heads(nil)
		for _, h := range heads {
			if h.Dir != st.own(h.ID) || h.Foreign {
				continue
			}
			if from, ok := worktreesProject(h.ID); ok && slices.Contains(st.project.Former, from) {
				err = errors.Join(err, worktree.Relocate(ctx, root, h.ID))
			}
			err = errors.Join(err, st.followOwner(h.Owner, h.OwnerFile))
		}
		if err != nil {
			return err
		}
		st.project.Moved = false
		return st.project.save()
	})
}

// followOwner ties a lead's conversation to the new root, and moves it to where Pi looks for that folder's.
// A link stays behind, for the journals that name the file.
func (st Store) followOwner(owner, file string) error {
	file = Conversation(file)
	h := readHeader(file)
	cwd, moved := st.pathNow(h.Cwd)
	if h.ID != owner || !moved {
		return nil
	}
	to := file
	if dir := filepath.Dir(file); filepath.Base(dir) == piFolder(h.Cwd) {
		to = filepath.Join(filepath.Dir(dir), piFolder(cwd), filepath.Base(file))
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	// A crash may have left the new file, and Pi may have gone on in it since.
	if to == file || readHeader(to).ID != owner {
		if err := retie(file, to, cwd); err != nil || to == file {
			return err
		}
	}
	return renameio.Symlink(to, file)
}

// followScript points a session at its script under the new root. The next record saves that.
func (st Store) followScript(s *sessions.State) {
	if s.Rules.Script == nil || !s.Rules.Script.Project {
		return
	}
	if path, moved := st.pathNow(s.Rules.Script.Path); moved {
		rules, script := *s.Rules, *s.Rules.Script
		script.Path = path
		rules.Script = &script
		s.Rules = &rules
	}
}

// Conversation returns the place of an owner's file, which may have followed its project.
func Conversation(file string) string {
	if info, err := os.Lstat(file); err != nil || info.Mode().IsRegular() {
		return file
	}
	target, err := filepath.EvalSymlinks(file)
	if err != nil {
		return file
	}
	return target
}

// pathNow returns where a path under a former root is now.
func (st Store) pathNow(path string) (now string, moved bool) {
	longest := ""
	for _, root := range append(st.FormerRoots(), st.root) {
		if strings.HasPrefix(path+"/", root+"/") && len(root) > len(longest) {
			longest = root
		}
	}
	return st.root + path[len(longest):], longest != "" && longest != st.root
}

// piFolder names the folder in which Pi keeps the conversations of a working folder.
func piFolder(cwd string) string {
	return "--" + strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(cwd, "/")) + "--"
}

// A header is the first line of a Pi conversation.
type header struct {
	ID  string `json:"id"`
	Cwd string `json:"cwd"`
}

const maxHeader = 1 << 20 // as in Pi

// readHeader returns the zero header for a file that has none.
func readHeader(path string) (h header) {
	file, err := openPlain(path)
	if err != nil {
		return h
	}
	defer file.Close()
	if json.NewDecoder(io.LimitReader(file, maxHeader)).Decode(&h) != nil {
		return header{}
	}
	return h
}

// retie writes a conversation with another working folder, and otherwise byte for byte as it is.
func retie(from, to, cwd string) error {
	in, err := openPlain(from)
	if err != nil {
		return err
	}
	defer in.Close()
	decoder := json.NewDecoder(in)
	var fields map[string]json.RawMessage
	if err := decoder.Decode(&fields); err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	if fields["cwd"], err = json.Marshal(cwd); err != nil {
		return err
	}
	line, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	out, err := renameio.NewPendingFile(to, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(to)))
	if err != nil {
		return err
	}
	defer func() { _ = out.Cleanup() }() // it only removes a file that was not finished
	if _, err := io.Copy(out, io.MultiReader(bytes.NewReader(line), decoder.Buffered(), in)); err != nil {
		return err
	}
	return errors.Join(out.CloseAtomicallyReplace(), Sync(filepath.Dir(to)))
}
