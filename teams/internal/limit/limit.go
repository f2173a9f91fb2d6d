// Package limit has the limits of what users define.
package limit

// The limits of what users define.
const (
	FileSize     = 1 << 20  // bytes of one file
	Files        = 4000     // files of a project's definitions
	TotalSize    = 16 << 20 // bytes of them together
	MemorySize   = 4 << 20  // bytes of a team's memory folder
	Members      = 256      // of one team
	SettingLines = 2000
	Items        = 1000 // of a list in a setting, unless it names steps
	RoleOptions  = 32
)
