# With no dimension or fact, the table is only archived, for audit questions.
source: dbo.discount
changed_by: edited_by # where the shop's application records a row's last editor
