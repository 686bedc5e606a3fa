"""What the formats of tables share: finding the header, and the column that holds each thing."""
