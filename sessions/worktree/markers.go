package worktree

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file finds the markers of conflicts that the member met by itself, in a stash, a rebase, a cherry-pick
// or a merge. Git forgets such a conflict once the file is staged, so only the text can tell.

// newlyMarked lists the files in which the member's work adds conflict markers.
func (s *Set) newlyMarked(ctx context.Context, member string, r *record) (marked []string, err error) {
	g, last := s.git(member), cmp.Or(r.Last, s.base)
	tree, err := g.files(ctx, r)
	if err != nil {
		return nil, err
	}
	changes, err := g.list(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=AMR", "--no-textconv", "-G"+anyMarker, last, tree, "--")
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	// What these have in a file was accepted before, or is the user's.
	trusted := slices.Concat([]string{last, cmp.Or(s.repo.commit(ctx, "HEAD"), last)}, r.Needs)
	for len(changes) > 0 {
		status, earlier := changes[0], changes[1]
		if status[0] == 'R' {
			changes = changes[1:]
		}
		name := changes[1]
		changes = changes[2:]
		markers := g.markers(ctx, tree, name)
		existed := false
		for _, commit := range trusted {
			existed = existed || g.ok(ctx, "cat-file", "-e", commit+":"+earlier)
			markers = without(markers, g.markers(ctx, commit, earlier))
		}
		size := g.markerSize(ctx, name)
		// A new file may well be about conflicts. It counts only if git can be shown to have marked it.
		if slices.ContainsFunc(markers, func(m string) bool {
			marker, label, _ := strings.Cut(m, " ")
			return len(marker) >= size && (existed || g.ownLabel(ctx, label) || g.hadConflict(ctx, name))
		}) {
			marked = append(marked, name)
		}
	}
	return marked, nil
}

// markers returns the lines of a file in a tree that open or close a conflict.
func (g git) markers(ctx context.Context, tree, name string) (lines []string) {
	marker := regexp.MustCompile(anyMarker)
	text, _ := g.run(ctx, "cat-file", "blob", tree+":"+name) // it need not be there
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); marker.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// without removes one of the lines for each of the known ones.
func without(lines, known []string) []string {
	for _, line := range known {
		if i := slices.Index(lines, line); i >= 0 {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return lines
}

// markerSize is the length of the markers that git would write in a file; see gitattributes(5).
func (g git) markerSize(ctx context.Context, name string) int {
	const usual = 7
	attribute, _ := g.list(ctx, "check-attr", "-z", "conflict-marker-size", "--", name)
	if len(attribute) < 3 {
		return usual
	}
	size, _ := strconv.Atoi(attribute[2])
	return cmp.Or(size, usual)
}

// ownLabel reports whether git writes this label in this repository. HEAD is in every example too.
func (g git) ownLabel(ctx context.Context, label string) bool {
	if strings.HasPrefix(label, "Updated upstream") || strings.HasPrefix(label, "Stashed changes") {
		return true
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(label, "parent of "), " ")
	name, _, _ = strings.Cut(name, ":")
	return name != "HEAD" && g.commit(ctx, name) != ""
}

// hadConflict reports whether the index remembers a conflict in a file that has been staged since.
func (g git) hadConflict(ctx context.Context, name string) bool {
	entries, _ := g.list(ctx, "ls-files", "-z", "--resolve-undo", "--", ":(literal)"+name)
	return len(entries) > 0
}
