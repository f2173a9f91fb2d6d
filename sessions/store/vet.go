package store

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"pimux/sessions/worktree"
)

// Vet refuses a session that may have come with the repository. A journal holds commands, budgets,
// approvals and messages for the lead, so no server may hold such a one.
func (st Store) Vet(id string) error {
	path := filepath.Join(st.Dir(id), journalName)
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	const refusal = "session %s %s, so it may have come with the repository, and can only be read; if it is yours, run `%s`"
	switch {
	case st.tracked(path):
		return fmt.Errorf(refusal, id, "is tracked by git", "git rm -r --cached "+st.Dir(id))
	// A journal that pimux writes is private. One that is unpacked from a download is not.
	case !private(info) && st.keepsModes():
		return fmt.Errorf(refusal, id, "has a journal that is not private", "chmod 600 "+path)
	}
	return nil
}

func private(info os.FileInfo) bool { return info.Mode().Perm()&0o077 == 0 }

// keepsModes is false on a file system that shows every file as open to all, such as FAT.
func (st Store) keepsModes() bool {
	probe, err := os.CreateTemp(st.dir, ".probe")
	if err != nil {
		return true
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	info, err := probe.Stat()
	return err != nil || private(info)
}

// tracked asks git from the project's root. In the session's folder git would obey the config of a
// bare repository that had been committed there, and run what that names.
func (st Store) tracked(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	cmd := exec.Command("git", "-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false",
		"ls-files", "--recurse-submodules", "--", ":(icase,literal)"+path)
	cmd.Dir, cmd.Env = filepath.Join(st.dir, "..", "..", ".."), worktree.Environ(os.Environ())
	out, _ := cmd.Output() // without git or a repository, nothing is tracked
	return len(out) > 0
}
