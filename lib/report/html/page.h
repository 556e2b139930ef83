// page.h: html/page.html with the files that it includes. The build generates the definition.
#pragma once

extern const unsigned char html_page[]; // Ends with a NUL.
