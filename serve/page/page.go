// Package page holds the web page. It loads nothing from any other host.
package page

import "embed"

// Files are index.html and what it asks for under page/.
//
//go:embed *.html *.css *.js *.svg *.json
var Files embed.FS
