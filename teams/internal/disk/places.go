// Package disk knows the folders that hold definitions, and writes files there with backups.
package disk

import (
	"os"
	"path/filepath"
)

// Abs makes a path absolute. A relative one is in the project at root.
func Abs(root, source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(root, source)
}

// TeamsDir holds a project's teams and their notes.
const TeamsDir = ".pi/teams"

// MessengerDir holds a project's files of pi-messenger.
const MessengerDir = ".pi/messenger"

// Home is the user's home folder, or a folder that does not exist.
func Home() string { return EnvDir("HOME", "/nonexistent") }

// EnvDir reads a folder of the user's from the environment. It ignores a relative one, whose files a
// repository could supply as the user's own.
func EnvDir(name, otherwise string) string {
	if dir := os.Getenv(name); filepath.IsAbs(dir) {
		return dir
	}
	return otherwise
}

// UserDir is where pi-crew keeps the user's files, whatever folder Pi itself is told to use.
func UserDir() string { return filepath.Join(EnvDir("PI_CREW_HOME", Home()), ".pi/agent") }

// PiDir is where Pi keeps the user's files.
func PiDir() string { return EnvDir("PI_CODING_AGENT_DIR", filepath.Join(Home(), ".pi/agent")) }

// ConfigDir is where pimux keeps the user's settings.
func ConfigDir() string {
	return filepath.Join(EnvDir("XDG_CONFIG_HOME", filepath.Join(Home(), ".config")), "pimux")
}

// CrewDir is where pi-crew keeps a project's files.
func CrewDir(root string) string {
	if info, err := os.Stat(filepath.Join(root, ".crew")); err == nil && info.IsDir() {
		return ".crew"
	}
	return TeamsDir
}
