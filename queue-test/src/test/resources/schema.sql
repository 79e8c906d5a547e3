CREATE TABLE IF NOT EXISTS note (line varchar(100) NOT NULL PRIMARY KEY, approved boolean NOT NULL DEFAULT false);
CREATE TABLE IF NOT EXISTS subscriber (email varchar(200) PRIMARY KEY);
