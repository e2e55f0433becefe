-- A recursive query, an index, a join, a window and a transaction that is undone.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, amount REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
    INSERT INTO orders SELECT i, 'c' || (i * 7919 % 500), i * 31 % 977 / 4.0 FROM n;
CREATE INDEX by_customer ON orders(customer);
BEGIN; DELETE FROM orders WHERE id % 3 = 0; ROLLBACK;
SELECT customer, sum(a.amount), rank() OVER (ORDER BY sum(a.amount))
    FROM orders a JOIN orders b USING (customer) WHERE customer LIKE 'c1%' GROUP BY customer;
