# Customer joins this table. It has a mapping only to keep the password out of the archive.
source: Application.People
exclude: [HashedPassword]
