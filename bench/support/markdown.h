#pragma once

// A copy of a user's text that shows as typed in Markdown, in a table cell too.
char *markdown_text(const char *text);
