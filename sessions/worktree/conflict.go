package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func conflictError(files []string) error {
	return &NotReadyError{"conflict markers remain in " + some(files) + ": resolve the conflicts, keeping the intent of both sides. " +
		"A file that only quotes markers needs `conflict-marker-size=32` in .gitattributes"}
}

// noteConflicts saves git's list of conflicts, which is gone as soon as someone stages the files.
func (s *Set) noteConflicts(ctx context.Context, member string, r *record) error {
	unmerged, err := s.git(member).unmerged(ctx)
	if err != nil {
		return err
	}
	r.Conflicts = union(r.Conflicts, unmerged)
	return s.save(member, r)
}

// anyMarker matches a marker with any label, as a merge driver may write it. Git's grep reads it too.
const anyMarker = "^(<{7,}|>{7,})( |\r?$)"

// marked lists the conflicts that still have a marker. Git's own are known by their labels, since their
// length is an attribute of the file. Other labels count unless the file quoted markers from the start.
func (s *Set) marked(ctx context.Context, member string, conflicts []string) []string {
	own, other := regexp.MustCompile(`(?m)^(<+ HEAD|>+ [0-9a-f]{40,})(:.*)?\r?$`), regexp.MustCompile("(?m)"+anyMarker)
	return slices.DeleteFunc(slices.Clone(conflicts), func(name string) bool {
		text, _ := readPlain(filepath.Join(s.top(member), name))
		return !own.Match(text) && (!other.Match(text) || s.repo.ok(ctx, "grep", "-qE", anyMarker, s.base, "--", ":(literal)"+name))
	})
}

// unmarkedFile, in the member's folder, holds the markers of conflicts that git cannot mark.
const unmarkedFile = "PIMUX_CONFLICTS"

// markUnmarked makes the member decide the conflicts in which git has just left one side's file.
func (s *Set) markUnmarked(ctx context.Context, member string, r *record, conflicts []string, ours, theirs string) error {
	marked := union(s.marked(ctx, member, conflicts))
	unmarked := slices.DeleteFunc(conflicts, func(name string) bool { return has(marked, name) })
	if len(unmarked) == 0 {
		return nil
	}
	name := filepath.Join(s.Dir(member), unmarkedFile)
	earlier, _ := readPlain(name) // there is one only after another such merge
	r.Conflicts = union(r.Conflicts, []string{filepath.Join(s.prefix, unmarkedFile)})
	return errors.Join(os.MkdirAll(s.Dir(member), 0o777), os.WriteFile(name, fmt.Appendf(earlier, "<<<<<<< HEAD\n"+
		"These files conflict without markers, because they are binary or one side deleted or moved them: %s.\n"+
		"The sides are the commits %s and %s. Keep, replace or delete each file, then delete or empty this one.\n"+
		">>>>>>> %[3]s\n", strings.Join(s.relative(unmarked), ", "), ours, theirs), 0o666))
}
